"""What an admin can see. Nothing here writes to the database, and nothing knows of HTML."""
