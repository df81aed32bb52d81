# One item to bring to a person or a table.
string id
string item
string to
builtin_interfaces/Time known_since
float64 within  # seconds from known_since; 0 is no deadline
bool together  # to be handed over at the same moment as the other items of this id
