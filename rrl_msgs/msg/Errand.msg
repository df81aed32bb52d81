# A goal on offer. With no id, it is to answer the call of the person who is named in all three.
string id
string item
string source  # empty if a robot has the item
string to
