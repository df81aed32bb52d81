# How a request ended.
uint8 SERVED=0
uint8 GIVEN_UP=1
uint8 CANCELLED=2
uint8 REFUSED=3

Request request
uint8 fate
string reason
builtin_interfaces/Time stamp
