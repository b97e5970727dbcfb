# Lets someone play, and logs each decision as a row of CSV. The options come after Godot's own:
#
#     --player=NAME   keyboard (default), greedy, careful, lazy, or the path of an exported clone
#     --log=FILE      by default NAME.csv
#     --steps=N       play that many at once, and quit
#     --seed=N

extends Node2D

const Orchard = preload("orchard.gd")
const Players = preload("players.gd")

var options = {"player": "keyboard", "steps": "0", "seed": str(OS.get_unix_time())}
var game = Orchard.new()
var file = File.new()
var player
var player_name
var step = 0


func _ready():
	for word in OS.get_cmdline_args():
		if word.begins_with("--") and "=" in word:
			options[word.substr(2).split("=")[0]] = word.split("=", true, 1)[1]
	player_name = options["player"].get_file().get_basename()
	player = load(options["player"]).new() if options["player"].ends_with(".gd") else Players.new(player_name)
	game.random.seed = hash(options["seed"] + player_name)
	player.random.seed = hash(player_name + options["seed"])
	if file.open(options.get("log", player_name + ".csv"), File.WRITE) != OK:
		push_error("The log cannot be written. Does its folder exist?")
		get_tree().quit(1)
		set_physics_process(false)
	elif int(options["steps"]) > 0:
		while step < int(options["steps"]):
			play_one_step()
		get_tree().quit()
		set_physics_process(false)


func _physics_process(_delta):
	play_one_step()
	update()


# A row holds what the player saw, and the action chosen on seeing it.
func play_one_step():
	var row = game.observations()
	var actions = player.act(row)
	for action in actions:
		row[action] = actions[action]
	row["reward"] = game.step(actions)
	row["player"] = player_name
	row["time"] = step * Orchard.TICK_SECONDS
	if step == 0:
		file.store_csv_line(PoolStringArray(row.keys()))
	file.store_csv_line(PoolStringArray(row.values()))
	step += 1


func _draw():
	draw_circle(game.apple, 12, Color.lightgreen)
	draw_circle(game.stone, 14, Color.gray)
	draw_rect(Rect2(game.basket - Orchard.REACH, Orchard.SIZE.y - 16, 2 * Orchard.REACH, 16), Color.burlywood)
	OS.set_window_title("Orchard: %d" % game.score)


func _exit_tree():
	file.close()
