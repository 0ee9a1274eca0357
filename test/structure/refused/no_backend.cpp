#undef FERRY_BACKEND_EMULATED

#include <ferry/ferry.hpp>
