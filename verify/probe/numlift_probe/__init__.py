"""numlift's Python side: `inside` runs within the user's program, `outside` before and after it."""
