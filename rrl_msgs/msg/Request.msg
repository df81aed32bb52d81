# One item to bring to a person or a table.
string id
string item
string to
builtin_interfaces/Time known_since
