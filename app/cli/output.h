// Standard output, where a failed write is an error.
#pragma once

#include "core/base/failure.h"

namespace rdmascope {

// Writes the text and all that is still buffered. Fails if that or any earlier write did.
Result<void> writeOutput(std::string_view text = {});

} // namespace rdmascope
