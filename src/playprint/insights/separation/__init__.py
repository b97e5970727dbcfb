"""How far apart two players' styles are, free of sampling noise, and the one verdict on each pair."""
