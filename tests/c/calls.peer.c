#define OUR_PREFIX peer_
#define THEIR_PREFIX planish_
#include "calls.h"
