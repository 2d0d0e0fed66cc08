"""Its names have moved."""

from .feature import CheckoutState as CheckoutState  # SHIM
