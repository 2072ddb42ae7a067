// Standard output, where a failed write is an error.
#pragma once

#include "core/base/failure.h"

namespace rdmascope {

// Writes the text and all that is still buffered. Fails if that or any earlier write did.
Result<void> writeOutput(std::string_view text = {});

// So that what stdout has said need not be repeated on stderr.
bool bothStreamsGoToOnePlace();

} // namespace rdmascope
