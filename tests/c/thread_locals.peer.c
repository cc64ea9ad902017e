extern _Thread_local int initialised;
_Thread_local long in_peer = 100;

long read_in_peer(void) { return in_peer * 3 + initialised; }
