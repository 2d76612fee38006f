"""Which code, params and data made each artifact."""
