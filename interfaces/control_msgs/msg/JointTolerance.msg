# How far one joint may stray. 0 takes the default, and -1 is no limit.
string name
float64 position
float64 velocity
float64 acceleration
