#pragma once

namespace bench {

/// Asks the driver itself.
bool is_page_locked(const void* address);

}  // namespace bench
