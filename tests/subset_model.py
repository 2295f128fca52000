"""Random databases, and the rules of docs/subsets.md applied to them in plain Python.

It shares no code with the producer. A row is a dict, and `n` tells rows apart, but for exact twins.
"""

from dataclasses import dataclass, field

KEYS = {"integer": ["id"], "composite": ["region", "id"], "masked": ["code"], "none": []}
GRADES = 6  # a row's `grade` is one of these, or NULL. Conditions test it.


@dataclass
class Link:
    name: str
    kind: str  # "declared", "reference" or "polymorphic"
    parents: list
    nullable: bool

    def columns(self, parent):
        return [f"{self.name}_{column}" for column in parent.key]

    def nullable_columns(self):
        """Of a composite key, only the last column."""
        return self.columns(self.parents[0])[-1:] if self.nullable else []

    def type_of(self, row):
        """The table that this row's reference is to."""
        if self.kind != "polymorphic":
            return self.parents[0]
        return next((parent for parent in self.parents if parent.name == row[f"{self.name}_type"]), None)

    def is_set(self, row):
        return self.type_of(row) and None not in [row[column] for column in self.columns(self.parents[0])]

    def target(self, row):
        if not self.is_set(row):
            return None
        parent = self.type_of(row)
        wanted = [str(row[column]) for column in self.columns(parent)]
        return next((other for other in parent.rows if [str(other[c]) for c in parent.key] == wanted), None)


@dataclass(eq=False)
class Table:
    name: str
    key_kind: str
    partitioned: bool
    links: list = field(default_factory=list, repr=False)
    rows: list = field(default_factory=list, repr=False)

    @property
    def key(self):
        return KEYS[self.key_kind]

    @property
    def columns(self):
        """Each with its type."""
        types = {"id": "int", "region": "int", "code": "text"}
        columns = {"n": "int NOT NULL", "grade": "int"} | {c: f"{types[c]} NOT NULL" for c in self.key}
        for link in self.links:
            for ours, theirs in zip(link.columns(link.parents[0]), link.parents[0].key, strict=True):
                type_ = "text" if link.kind == "polymorphic" else types[theirs]
                columns[ours] = type_ if ours in link.nullable_columns() else f"{type_} NOT NULL"
            if link.kind == "polymorphic":
                columns[f"{link.name}_type"] = "text"
        return columns


class World:
    def __init__(self, random):
        self.random, self.count = random, 0
        kinds = ["integer", *random.choices([*KEYS, "integer"], k=random.randint(2, 5))]
        self.tables = [Table(f"t{i}", kind, random.random() < 0.25) for i, kind in enumerate(kinds)]
        for table in self.tables:
            table.links = [self._link(f"l{i}") for i in range(random.choice([0, 1, 1, 1, 2, 2, 3]))]
            table.rows = [self._row(table) for _ in range(random.randint(8, 25))]
        for table in self.tables:
            for row in table.rows:
                self._point(table.links, row)
            if not table.key:
                table.rows += [dict(row) for row in table.rows[:3]]
        self.entries = {}
        self.edit_entries()

    def _link(self, name):
        random = self.random
        kind = random.choice(["declared", "declared", "declared", "reference", "polymorphic"])
        parents = [random.choice([table for table in self.tables if table.key])]
        if kind == "polymorphic":
            parents = [table for table in self.tables if table.key_kind == "integer"][:3]
        return Link(name, kind, parents, nullable=random.random() < 0.6)

    def _row(self, table):
        self.count += 1
        key = {"id": self.count % 1000, "region": self.count % 3, "code": f"secret-{self.count}"}
        return {"n": self.count, "grade": self._grade()} | {column: key[column] for column in table.key}

    def _grade(self):
        return self.random.choice([None, *range(GRADES)])

    def _point(self, links, row):
        for link in links:
            parent = self.random.choice(link.parents)
            target = self.random.choice(parent.rows)
            for ours, theirs in zip(link.columns(parent), parent.key, strict=True):
                row[ours] = str(target[theirs]) if link.kind == "polymorphic" else target[theirs]
            if link.kind == "polymorphic":
                row[f"{link.name}_type"] = self.random.choice([*[parent.name] * 8, "unlisted", None])
            if self.random.random() < 0.35:
                row.update(dict.fromkeys(link.nullable_columns()))

    def edit_entries(self):
        random = self.random
        for table in random.sample(self.tables, random.choice([1, 1, 2])):
            pick = random.choice(
                [{"below": random.randint(1, GRADES)}, {"percent": random.choice([10, 30, 70])}]
            )
            pick["strict"] = random.random() < 0.4
            self.entries[table.name] = random.choice([*[pick] * 7, "whole", "needed", None])
        self.entries = {name: entry for name, entry in self.entries.items() if entry}

    def change(self):
        """Makes a few changes, and gives them as (table, old row, new row)."""
        changes = []
        for _ in range(self.random.randint(1, 8)):
            table, what = self.random.choice(self.tables), self.random.random()
            row = self.random.choice(table.rows)
            old = dict(row)
            if what < 0.2:
                table.rows.append(row := self._row(table))
                self._point(table.links, row)
                changes.append((table, None, dict(row)))
            elif what < 0.4:
                if len(table.rows) > 1 and not self._is_held(row):
                    table.rows.remove(row)
                    changes.append((table, old, None))
            else:
                if what < 0.7:
                    self._point(table.links, row)
                else:
                    row["grade"] = self._grade()
                changes.append((table, old, dict(row)))
        return changes

    def _is_held(self, row):
        """Only a declared key holds a row. The other references are left to dangle."""
        links = [(table, link) for table in self.tables for link in table.links if link.kind == "declared"]
        return any(link.target(other) is row for table, link in links for other in table.rows)

    def tables_sql(self):
        statements = []
        for table in self.tables:
            columns = [f"{name} {type_}" for name, type_ in table.columns.items()]
            columns += [f"PRIMARY KEY ({', '.join(table.key)})"] if table.key else []
            statements.append(f"CREATE TABLE {table.name} ({', '.join(columns)})")
            if table.partitioned:
                statements[-1] += f" PARTITION BY HASH ({(table.key or ['n'])[-1]})"
                statements += [
                    f"CREATE TABLE {table.name}_{i} PARTITION OF {table.name} "
                    f"FOR VALUES WITH (MODULUS 3, REMAINDER {i})"
                    for i in range(3)
                ]
        for table in self.tables:
            statements += [
                f"ALTER TABLE {table.name} ADD FOREIGN KEY ({', '.join(link.columns(link.parents[0]))}) "
                f"REFERENCES {link.parents[0].name} DEFERRABLE INITIALLY DEFERRED"
                for link in table.links
                if link.kind == "declared"
            ]
        return ";\n".join(statements)

    def policy(self):
        def end(table, columns):
            return f"{table.name}.({', '.join(columns)})"

        def entry(given):
            if isinstance(given, str):
                return given
            rows = (
                {"where": f"grade < {given['below']}"} if "below" in given else {"percent": given["percent"]}
            )
            return rows | {"strict": given["strict"]}

        references = {}
        for table in self.tables:
            for link in table.links:
                ends = {parent.name: end(parent, parent.key) for parent in link.parents}
                start = end(table, link.columns(link.parents[0]))
                if link.kind == "reference":
                    [references[start]] = ends.values()
                elif link.kind == "polymorphic":
                    references[start] = {"by": f"{link.name}_type", "to": ends}
        return {
            "tables": {
                table.name: {
                    column: "token" if column.endswith("code") else "keep" for column in table.columns
                }
                for table in self.tables
            },
            "subset": {name: entry(given) for name, given in self.entries.items()},
            "references": references,
        }


def until_stable(start, joins, candidates):
    """`start`, grown by each candidate that `joins` the set."""
    found = set(start)
    while more := {each for each in candidates if each not in found and joins(each, found)}:
        found |= more
    return found


class Model:
    """`draw(table, text)` gives the place of a key, spelt as a row, between 0 and 100."""

    def __init__(self, world, draw):
        self.world, self.draw = world, draw
        self.rows = {id(row): (table, row) for table in world.tables for row in table.rows}
        self.picks = {t: e for t in world.tables if isinstance(e := world.entries.get(t.name), dict)}
        self.cut = self.descendants(self.picks)

    def descendants(self, tables):
        may_descend = [t for t in self.world.tables if t in self.picks or t.name not in self.world.entries]
        return until_stable(
            tables, lambda t, found: any(p in found for link in t.links for p in link.parents), may_descend
        )

    def meets(self, table, row):
        pick = self.picks[table]
        if "below" in pick:
            return row["grade"] is not None and row["grade"] < pick["below"]
        cells = ["" if row[c] is None else str(row[c]) for c in table.key or table.columns]
        return self.draw(table.name, f"({','.join(cells)})") < pick["percent"]

    def is_barred(self, row_id, barred):
        table, row = self.rows[row_id]
        if table in self.picks and self.picks[table]["strict"] and not self.meets(table, row):
            return True
        return any(not link.nullable and id(link.target(row)) in barred for link in table.links)

    def is_chosen(self, row_id, chosen):
        table, row = self.rows[row_id]
        if table not in self.cut:
            return self.world.entries.get(table.name) != "needed"
        owners = self.cut - (self.descendants([table]) if table in self.picks else set())
        links = [link for link in table.links if link.is_set(row) and link.type_of(row) in owners]
        belongs = any(id(link.target(row)) in chosen for link in links)
        if table in self.picks:
            return self.meets(table, row) and (belongs or not links)
        is_about_an_uncut_table = any(
            link.type_of(row) not in [None, *self.cut] and not owners.isdisjoint(link.parents)
            for link in table.links
        )
        return belongs or (is_about_an_uncut_table and not links)

    def subset(self):
        """By table, the rows that cross, as they do."""
        barred = until_stable([], self.is_barred, self.rows)
        allowed = self.rows.keys() - barred
        chosen = until_stable([], self.is_chosen, allowed)
        parents = {key: {id(link.target(row)) for link in t.links} for key, (t, row) in self.rows.items()}
        kept = until_stable(chosen, lambda key, found: any(key in parents[other] for other in found), allowed)
        result = {table.name: [] for table in self.world.tables}
        for table, row in map(self.rows.get, kept):
            let_go = [link for link in table.links if id(link.target(row)) in barred]
            result[table.name].append(row | {c: None for link in let_go for c in link.nullable_columns()})
        return result
