"""Expressions over personal columns whose result gives no value away."""

from sqlglot import exp

from gate.lineage.relations import Origins

_COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Exists)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
_TOTALS = (exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Stddev, exp.Median)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Round, exp.Coalesce, exp.Nullif, exp.Case, exp.If)
_LOGIC = (exp.Not, exp.And, exp.Or, exp.LogicalAnd, exp.LogicalOr)
_SIZE_FUNCTIONS = ("octet_length", "pg_column_size", "datalength")
_NULL_FUNCTIONS = ("num_nulls", "num_nonnulls")
# With so few values, to know that two people share one is to know it.
_FEW_VALUED = ("gender", "demographic", "salutation", "health", "row")


def gives_nothing(node: exp.Expr) -> bool:
    """A count, a test for NULL, or a column's length inside an aggregate."""
    if isinstance(node, _COUNTS):
        return True
    if isinstance(node, exp.Predicate) and isinstance(node.expression, exp.Null):
        return not _hides_a_test(node.this)
    if _calls(node, _NULL_FUNCTIONS):
        return not any(map(_hides_a_test, node.expressions))
    return _is_length(node) and _is_aggregated(node)


def compared_columns(node: exp.Expr) -> tuple[exp.Column, exp.Column] | None:
    """The two sides of a comparison, if each is a column and no more."""
    if not isinstance(node, _COMPARISONS):
        return None
    left, right = _column_in(node.this), _column_in(node.expression)
    return (left, right) if left and right else None


def are_comparable(left: Origins, right: Origins) -> bool:
    """Whether columns of two rows may be compared. A lookup table's would name the value that it matches."""
    types = {origin.type for origin in left}
    return types == {origin.type for origin in right} and types.isdisjoint(_FEW_VALUED)


def is_measure(node: exp.Expr) -> bool:
    """Whether it is worked out from counts, tests and lengths alone, and so is no column's value."""
    return _is_from_measures(node) and node.find(*_COUNTS, exp.Predicate, exp.Func) is not None


def _is_from_measures(node: exp.Expr) -> bool:
    if isinstance(node, (*_COUNTS, exp.Predicate, exp.Null)) or gives_nothing(node) or node.is_number:
        return True
    if isinstance(node, exp.Alias | exp.Paren | exp.Cast | exp.Filter):
        return _is_from_measures(node.this)
    is_operator = isinstance(node, (*_TOTALS, *_ARITHMETIC, *_LOGIC))
    return is_operator and all(map(_is_from_measures, node.iter_expressions()))


def _hides_a_test(node: exp.Expr) -> bool:
    """`nullif(gender, 'F') is null` is a comparison with a value."""
    has_guess = any(
        not test.expression.is_string or test.expression.name for test in node.find_all(exp.Nullif)
    )
    return has_guess or (not isinstance(node, exp.Query) and node.find(exp.Case, exp.If) is not None)


def _is_length(node: exp.Expr) -> bool:
    """Of a column as it is stored. `length(replace(email, 'a', ''))` would count its letters."""
    if isinstance(node, exp.Length):
        return _column_in(node.this) is not None
    return _calls(node, _SIZE_FUNCTIONS) and all(map(_column_in, node.expressions))


def _is_aggregated(node: exp.Expr) -> bool:
    return isinstance(node.find_ancestor(*_TOTALS, exp.Select), _TOTALS) and not node.find_ancestor(
        exp.Window
    )


def _calls(node: exp.Expr, functions: tuple[str, ...]) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in functions


def _column_in(node: exp.Expr) -> exp.Column | None:
    """The column, if all that is done to it is to change its case, padding or type."""
    while isinstance(node, exp.Paren | exp.Lower | exp.Upper | exp.Trim | exp.Cast) and not node.expression:
        node = node.this
    return node if isinstance(node, exp.Column) and not node.is_star else None
