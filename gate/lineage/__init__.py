"""What a query will print: `arguments` finds the SQL, `script` cuts it up, and `analysis` makes the plan."""
