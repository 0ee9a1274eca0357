#define FERRY_BACKEND_CPU

#include <ferry/ferry.hpp>
