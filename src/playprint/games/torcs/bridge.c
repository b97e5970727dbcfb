/* Runs Debian's TORCS 1.3.7 (x86-64) in lock step with Python, over a socket.
 *
 * TORCS loads this twice: preloaded, to skip its menus and its wall clock, and as the robot "playprint".
 * Debian ships no headers for TORCS, so its structures are reached by offset and its functions by their
 * C++ names. TORCS is under the GPL, so this travels as source and is compiled where it is used.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIELD(type, base, offset) (*(type *)((char *)(base) + (offset)))

enum { /* tRmInfo: the race */
    RACE_CARS = 0, RACE_SITUATION = 8, RACE_SETTINGS = 24, RACE_DRAW = 168, RACE_SIMULATE = 224,
    RACE_FILE_NAME = 256, RACE_NAME = 264, RACE_LAST_ROBOT_TIME = 296, RACE_DISPLAY_MODE = 316,
};
enum { SITUATION_STATE = 8, SITUATION_TIME = 40 };
enum { /* tCarElt */
    CAR_YAW = 348, CAR_SPEED = 352, CAR_SIDE_SPEED = 356, CAR_PLACE = 544, CAR_TO_MIDDLE = 564,
    CAR_STATE = 576, CAR_LAP = 736, CAR_DISTANCE = 788, CAR_GEAR = 1344, CAR_ENGINE_SPEED = 1352,
    CAR_STEER = 1536, CAR_THROTTLE = 1540, CAR_BRAKE = 1544, CAR_WANTED_GEAR = 1552, CAR_ROBOT = 2656,
};
enum { SEGMENT_WIDTH = 28 };
enum { /* tRobotItf */
    ROBOT_NEW_TRACK = 0, ROBOT_NEW_RACE = 8, ROBOT_END_RACE = 16, ROBOT_DRIVE = 24, ROBOT_PIT = 32,
    ROBOT_SHUT_DOWN = 40, ROBOT_INDEX = 48,
};
enum { MODULE_NAME = 0, MODULE_DESCRIPTION = 8, MODULE_INIT = 16, MODULE_TABLE_BYTES = 400 };
enum { DISPLAY_CONSOLE = 4, RACE_ENDED = 4, STATE_START_EVENT = 1, CAR_OUT_OF_RACE = 0xfe };
enum { GL_PACK_ALIGNMENT = 0x0d05, GL_RGB = 0x1907, GL_UNSIGNED_BYTE = 0x1401 };
enum { TICKS_PER_STEP = 10 }; /* TORCS calls a robot every 0.02 s */

/* The two messages. process.py reads and writes the same. A frame, bottom row first, follows a report. */
struct report { float angle, track_position, speed, side_speed, rpm, gear, distance, lap, steer, throttle; };
struct controls { float steer, throttle, gear; };

typedef void Drive(int index, void *car, void *situation);
typedef void Simulate(void *situation, double seconds, int telemetry);

static int channel, width, height;
static Drive *robot_drive;
static Simulate *simulate;

static void *symbol(void *library, const char *name) {
    void *found = dlsym(library, name);
    if (!found) {
        fprintf(stderr, "This build of TORCS lacks %s.\n", name);
        _exit(1);
    }
    return found;
}

#define CALL(type, name) ((type)symbol(RTLD_DEFAULT, name))

static void *race(void) { return *(void **)symbol(RTLD_DEFAULT, "ReInfo"); }

static int setting(const char *name) { return atoi(getenv(name)); }

/* When Python has gone, so does TORCS. */
static void exchange(void *bytes, size_t count, int sending) {
    for (size_t done = 0; done < count;) {
        char *rest = (char *)bytes + done;
        ssize_t moved = sending ? write(channel, rest, count - done) : read(channel, rest, count - done);
        if (moved <= 0) _exit(0);
        done += moved;
    }
}

/* The robot: a car with the default set-up, and no mind of its own. */

static int do_nothing(void) { return 0; }

static void use_default_setup(int index, void *track, void *car, void **setup) { *setup = NULL; }

static int start_robot(int index, void *robot) {
    const int idle[] = {ROBOT_NEW_RACE, ROBOT_END_RACE, ROBOT_DRIVE, ROBOT_PIT, ROBOT_SHUT_DOWN};
    for (size_t slot = 0; slot < sizeof idle / sizeof *idle; slot++) FIELD(void *, robot, idle[slot]) = do_nothing;
    FIELD(void *, robot, ROBOT_NEW_TRACK) = use_default_setup;
    FIELD(int, robot, ROBOT_INDEX) = index;
    return 0;
}

int playprint(void *module) {
    memset(module, 0, MODULE_TABLE_BYTES);
    FIELD(char *, module, MODULE_NAME) = strdup("playprint");
    FIELD(char *, module, MODULE_DESCRIPTION) = strdup("");
    FIELD(void *, module, MODULE_INIT) = start_robot;
    return 0;
}

/* The step. */

static void send_report(void *car) {
    float road = CALL(float (*)(void *), "_Z19RtTrackSideTgAngleLP10tTrkLocPos")((char *)car + CAR_PLACE);
    void *segment = FIELD(void *, car, CAR_PLACE);
    struct report report = {
        .angle = remainderf(road - FIELD(float, car, CAR_YAW), 2 * M_PI),
        .track_position = 2 * FIELD(float, car, CAR_TO_MIDDLE) / FIELD(float, segment, SEGMENT_WIDTH),
        .speed = 3.6f * FIELD(float, car, CAR_SPEED),
        .side_speed = 3.6f * FIELD(float, car, CAR_SIDE_SPEED),
        .rpm = FIELD(float, car, CAR_ENGINE_SPEED) * 30 / M_PI,
        .gear = FIELD(int, car, CAR_GEAR),
        .distance = FIELD(float, car, CAR_DISTANCE),
        .lap = FIELD(int, car, CAR_LAP),
        .steer = FIELD(float, car, CAR_STEER),
        .throttle = FIELD(float, car, CAR_THROTTLE) - FIELD(float, car, CAR_BRAKE),
    };
    exchange(&report, sizeof report, 1);
}

static void send_frame(void *situation) {
    static unsigned char *pixels;
    size_t bytes = 3 * width * height;
    if (!pixels) pixels = malloc(bytes);
    ((int (*)(void *))FIELD(void *, race(), RACE_DRAW))(situation);
    CALL(void (*)(int, int), "glPixelStorei")(GL_PACK_ALIGNMENT, 1);
    CALL(void (*)(int, int, int, int, int, int, void *), "glReadPixels")(
        0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    exchange(pixels, bytes, 1);
}

/* Stands in for the car's driver, which is either ours or one of TORCS's own. */
static void drive(int index, void *car, void *situation) {
    static struct controls controls = {.throttle = -1};
    static long tick;
    robot_drive(index, car, situation);
    int has_started = FIELD(double, situation, SITUATION_TIME) >= 0;
    if (has_started && tick++ % TICKS_PER_STEP == 0) {
        send_report(car);
        if (width) send_frame(situation);
        exchange(&controls, sizeof controls, 0);
    }
    if ((void *)robot_drive == do_nothing) {
        FIELD(float, car, CAR_STEER) = controls.steer;
        FIELD(float, car, CAR_THROTTLE) = fmaxf(controls.throttle, 0);
        FIELD(float, car, CAR_BRAKE) = fmaxf(-controls.throttle, 0);
        FIELD(int, car, CAR_WANTED_GEAR) = controls.gear;
    }
}

/* Rounding would make some of the robots' ticks 0.022 s long. A nudge to the clock keeps all at 0.02. */
static void simulate_evenly(void *situation, double seconds, int telemetry) {
    static void *current;
    if (!current) current = race();
    FIELD(double, current, RACE_LAST_ROBOT_TIME) -= 1e-7;
    simulate(situation, seconds, telemetry);
}

/* The hooks. */

/* ReUpdate: run the whole race in the engine's console mode, which never looks at the wall clock. */
int _Z8ReUpdatev(void) {
    int (*update)(void) = symbol(RTLD_NEXT, "_Z8ReUpdatev");
    void *car = FIELD(void *, race(), RACE_CARS), *robot = FIELD(void *, car, CAR_ROBOT);
    void *situation = FIELD(void *, race(), RACE_SITUATION);
    channel = setting("PLAYPRINT_CHANNEL");
    width = setting("PLAYPRINT_WIDTH");
    height = setting("PLAYPRINT_HEIGHT");

    robot_drive = FIELD(Drive *, robot, ROBOT_DRIVE);
    FIELD(Drive *, robot, ROBOT_DRIVE) = drive;
    simulate = FIELD(Simulate *, race(), RACE_SIMULATE);
    FIELD(Simulate *, race(), RACE_SIMULATE) = simulate_evenly;
    FIELD(int, race(), RACE_DISPLAY_MODE) = DISPLAY_CONSOLE;
    while (FIELD(int, situation, SITUATION_STATE) != RACE_ENDED && !(FIELD(int, car, CAR_STATE) & CAR_OUT_OF_RACE))
        update();
    _exit(0);
}

/* Skip the splash screen and the menus, and start the race. */
void glutMainLoop(void) {
    CALL(void (*)(void), "_Z6ReInitv")();
    void *settings = CALL(void *(*)(const char *, int), "_Z14GfParmReadFilePKci")(getenv("PLAYPRINT_RACE"), 1);
    FIELD(void *, race(), RACE_SETTINGS) = settings;
    FIELD(char *, race(), RACE_FILE_NAME) = strdup("race");
    FIELD(char *, race(), RACE_NAME) = "Race";
    CALL(void (*)(void), "_Z13ReInitResultsv")();
    CALL(void (*)(long), "_Z12ReStateApplyPv")(STATE_START_EVENT);
    ((void (*)(void))symbol(RTLD_NEXT, "glutMainLoop"))();
}

/* GfScrGetSize: without the menus TORCS never learns its window's size, and draws a quarter of the view. */
void _Z12GfScrGetSizePiS_S_S_(int *screen_width, int *screen_height, int *view_width, int *view_height) {
    *screen_width = *view_width = setting("PLAYPRINT_WIDTH");
    *screen_height = *view_height = setting("PLAYPRINT_HEIGHT");
}
