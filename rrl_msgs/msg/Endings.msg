# The requests that ended most recently, oldest first.
Ending[] endings
