// Reads the DATUS and STEELYARD extensions of an element. A key is understood or its carrier is refused: none is
// ignored.
#pragma once

#include "model/draft.h"

namespace steelyard {

/// Fills in the `settings` of `declaration`. Other vendors' extensions are for other tools.
void read_extensions(Draft& draft, Element& element, Declaration& declaration);

}  // namespace steelyard
