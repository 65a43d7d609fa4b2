"""Holds a report against figures that no code of ours computed."""


def differences(rows, expected):
    """Both are by key. A column `a+b` is a sum. Counts must be exact, cost within 0.05%, and shares within rounding."""
    for key, columns in expected.items():
        for column, wanted in columns.items():
            parts = [rows.get(key, {}).get(part) for part in column.split("+")]
            found = None if None in parts else sum(parts)
            allowed = 0 if isinstance(wanted, int) else wanted * 0.0005 if column == "cost" else 0.11
            if found is None or abs(found - wanted) > allowed:
                yield f"{key} {column}: expected {wanted}, got {found}"
