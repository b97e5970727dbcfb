"""What a matrix cannot say: how players differ, which types there are, when they change, and who is no person."""
