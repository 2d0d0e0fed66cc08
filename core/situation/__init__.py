"""The CPUX Field: what currently holds, the signals that change it, and its rules."""
