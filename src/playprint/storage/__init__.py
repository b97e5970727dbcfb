"""What Playprint's files hold, frozen by version. Nothing here imports the classes that compute."""
