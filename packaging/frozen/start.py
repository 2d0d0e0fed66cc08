"""What every frozen program runs. Its file name says which command it is."""

# pyright: basic, reportMissingImports=false
# (pyright cannot follow the mapping of `tidelamp.*` onto the checkout)

import os
import sys

from tidelamp.tray_app import entry

is_sampler = os.path.basename(sys.executable).lower().startswith("field-strength")
sys.exit(entry.field_strength() if is_sampler else entry.main())
