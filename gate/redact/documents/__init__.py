"""JSON and its kin: `tokens` reads them, `labels` names their values, and `values` redacts those."""
