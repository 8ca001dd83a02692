"""What an admin can see and do. The console and the commands both come through here."""
