"""What a query will print: `arguments` finds the SQL, `script` cuts it up, and `lineage` makes the plan."""
