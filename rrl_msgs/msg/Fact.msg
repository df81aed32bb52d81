# A fact that holds, such as holding(tiago, mug).
string predicate
string[] objects
