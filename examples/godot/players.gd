# The keyboard, and three scripted players. Like an exported clone, each has `act`.

var style
var random = RandomNumberGenerator.new()
var _actions = {"act_move": "stay", "act_dash": 0}


func _init(name):
	style = name


func act(seen):
	var apple = seen["obs_apple_x"]
	var is_in_danger = abs(seen["obs_stone_x"]) < 70 and seen["obs_stone_y"] < 240
	if style == "keyboard":
		_go(100 * (Input.get_action_strength("ui_right") - Input.get_action_strength("ui_left")), Input.is_action_pressed("ui_accept"))
	elif style == "greedy" and random.randf() < 0.6:
		_go(apple, abs(apple) > 120)
	elif style == "careful" and random.randf() < 0.6:
		_go(-100 * sign(seen["obs_stone_x"] + 0.5) if is_in_danger else apple, is_in_danger)
	elif style == "lazy" and random.randf() < 0.4:
		_go(apple if seen["obs_apple_y"] < 220 else 0, false)
	return _actions


func _go(offset, dashes):
	_actions = {"act_move": "stay" if abs(offset) < 25 else "left" if offset < 0 else "right", "act_dash": int(dashes)}
