# A fleet's call for bids.
builtin_interfaces/Time stamp
string[] places
Errand[] goals
