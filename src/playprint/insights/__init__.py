"""What a matrix of distances cannot say: habits, types of player, changes of style, diversity and anomalies."""
