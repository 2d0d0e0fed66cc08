"""What currently holds, the rules that follow from it, and the one authority that acts."""
