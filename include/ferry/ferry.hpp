#pragma once

#include <ferry/container/adopted.hpp>
#include <ferry/container/array.hpp>
#include <ferry/container/array_of_arrays.hpp>
#include <ferry/container/view.hpp>
#include <ferry/core/backend.hpp>
#include <ferry/core/error.hpp>
#include <ferry/core/index.hpp>
#include <ferry/core/space.hpp>
#include <ferry/execution/for_each.hpp>
#include <ferry/execution/sum.hpp>
#include <ferry/memory/pin.hpp>
#include <ferry/memory/queue.hpp>
#include <ferry/transfer/buffer.hpp>
#include <ferry/transfer/runtime.hpp>
#include <ferry/transfer/stats.hpp>
