# The rules: move a basket under the falling apple, and out from under the falling stone.

const SIZE = Vector2(640, 480)
const TICK_SECONDS = 0.05
const REACH = 40

var random = RandomNumberGenerator.new()
var basket = SIZE.x / 2
var apple = Vector2(0, SIZE.y)
var stone = Vector2(0, SIZE.y)
var score = 0


func observations():
	return {
		"obs_basket": basket,
		"obs_apple_x": apple.x - basket,
		"obs_apple_y": SIZE.y - apple.y,
		"obs_stone_x": stone.x - basket,
		"obs_stone_y": SIZE.y - stone.y,
	}


# Returns the reward.
func step(actions):
	var direction = {"left": -1, "stay": 0, "right": 1}[actions["act_move"]]
	basket = clamp(basket + direction * (24 if actions["act_dash"] else 12), 0, SIZE.x)
	var reward = 0
	apple.y += 12
	stone.y += 16
	if apple.y >= SIZE.y:
		reward += int(abs(apple.x - basket) < REACH)
		apple = Vector2(random.randi_range(20, 620), 0)
	if stone.y >= SIZE.y:
		reward -= int(abs(stone.x - basket) < REACH)
		stone = Vector2(random.randi_range(20, 620), 0)
	score += reward
	return reward
