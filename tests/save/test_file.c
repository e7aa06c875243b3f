/* Saves in files, which are made in the build folder. */
#ifdef _WIN32
#include <windows.h>
#else
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <evq/log.h>

#include "scene.h"

static void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void assert_file_holds(const char *path, const void *bytes, size_t size) {
    const golden file = read_golden(path);
    assert_int_equal(file.size, size);
    assert_memory_equal(file.bytes, bytes, size);
}

static void a_file_is_replaced_and_its_neighbours_are_not(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    write_file("slot.save", "old", 3);
    write_file("slot.save.0.tmp", "mine", 4);
    assert_done(bus, evq_save_file(bus, "./slot.save"));
    assert_file_holds("slot.save", save.bytes, save.size);
    assert_file_holds("slot.save.0.tmp", "mine", 4);
    assert_int_not_equal(remove("slot.save.1.tmp"), 0);

    evq_cancel_all(bus);
    evq_save_info info;
    assert_done(bus, evq_load_file_with(bus, "slot.save", NULL, &info));
    assert_true(info.size == save.size && info.events == SCENE_EVENTS);
    assert_saves_as(bus, &save);
    evq_destroy(bus);
}

static void a_path_may_be_any_utf8(void **state) {
    (void)state;
    const char *const path = "sauv\303\251 \346\227\245.save";
    evq_bus *bus = make_scene();
    assert_done(bus, evq_save_file(bus, path));
    evq_cancel_all(bus);
    assert_done(bus, evq_load_file(bus, path));
    assert_int_equal(evq_pending_count(bus), SCENE_EVENTS);
    evq_destroy(bus);
}

static void a_save_that_fails_leaves_the_old_file(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    write_file("kept.save", "old", 3);
    every_post_hit(bus, 0, (every_hit_args){.kind = 77}, evq_asap());
    assert_bus_refused(bus, evq_save_file(bus, "kept.save"), EVQ_ERROR_VALUE,
                       "cannot save to \"kept.save\": ");
    assert_file_holds("kept.save", "old", 3);
    assert_int_not_equal(remove("kept.save.0.tmp"), 0);
    evq_destroy(bus);
}

static void bad_paths_and_files_are_named(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    assert_int_equal(evq_save_file(NULL, "any"), EVQ_ERROR_ARGUMENT);
    assert_bus_refused(bus, evq_save_file(bus, NULL), EVQ_ERROR_ARGUMENT, "path is NULL");
    assert_bus_refused(bus, evq_load_file(bus, NULL), EVQ_ERROR_ARGUMENT, "path is NULL");
    assert_bus_refused(bus, evq_save_file(bus, "absent/x"), EVQ_ERROR_IO, "\"absent/x\": No such file");
    assert_bus_refused(bus, evq_load_file(bus, "absent/x"), EVQ_ERROR_IO, "\"absent/x\": No such file");
    assert_bus_refused(bus, evq_save_file(bus, ""), EVQ_ERROR_IO, "No such file");
    assert_bus_refused(bus, evq_save_file(bus, "."), EVQ_ERROR_IO, "cannot save to \".\"");
    assert_bus_refused(bus, evq_load_file(bus, "."), EVQ_ERROR_IO, "cannot load \".\"");
    char long_path[5000] = "";
    memset(long_path, 'a', sizeof long_path - 1);
    assert_bus_refused(bus, evq_save_file(bus, long_path), EVQ_ERROR_IO, "too long");

    write_file("bad.save", save.bytes, save.size - 1);
    assert_bus_refused(bus, evq_load_file(bus, "bad.save"), EVQ_ERROR_TRUNCATED, "cut short");
    write_file("bad.save", save.bytes, save.size + 1);
    assert_bus_refused(bus, evq_load_file(bus, "bad.save"), EVQ_ERROR_MALFORMED, "more follows");
    assert_bus_refused(bus, evq_load_file(bus, EVQ_TEST_DIR "/patched.def"), EVQ_ERROR_MALFORMED,
                       "not an evq save");
    assert_saves_as(bus, &save);
    evq_destroy(bus);
}

static void leftovers_of_crashes_never_stop_a_save(void **state) {
    (void)state;
    enum { CRASHES = 1001 };
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    char name[40];
    for (int i = 0; i < CRASHES; i++) {
        snprintf(name, sizeof name, "crashed.save.%d.tmp", i);
        write_file(name, "", 0);
    }
    assert_done(bus, evq_save_file(bus, "crashed.save"));
    assert_file_holds("crashed.save", save.bytes, save.size);
    for (int i = 0; i < CRASHES; i++) {
        snprintf(name, sizeof name, "crashed.save.%d.tmp", i);
        assert_int_equal(remove(name), 0);
    }
    evq_destroy(bus);
}

static void a_message_shows_a_path_as_text(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    assert_bus_refused(bus, evq_load_file(bus, "caf\303\251\033[2J\n\177\302\233\233"), EVQ_ERROR_IO,
                       "\"caf\303\251\\x1b[2J\\x0a\\x7f\\xc2\\x9b\\x9b\"");
    /* Neither the end of a long path nor that of a long message is cut within a character. */
    char path[400] = "";
    for (size_t i = 0; i < sizeof path - 1; i++) path[i] = "\346\227\245"[i % 3];
    assert_bus_refused(bus, evq_load_file(bus, path), EVQ_ERROR_IO, "\"...\346\227\245");
    for (size_t i = 0; i < 9; i++) path[i] = "absences/"[i];
    for (size_t i = 0; i < 3; i++) {
        assert_bus_refused(bus, evq_record_file(bus, path + i, NULL), EVQ_ERROR_IO, "\346\227\245...");
    }
    evq_destroy(bus);
}

#ifdef _WIN32

static DWORD WINAPI close_later(void *file) {
    Sleep(100);
    return (DWORD)fclose(file);
}

static void a_save_waits_for_a_reader_of_the_old_file(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    write_file("scanned.save", "old", 3);
    FILE *scanner = fopen("scanned.save", "rb");
    assert_bus_refused(bus, evq_save_file(bus, "scanned.save"), EVQ_ERROR_IO, "denied");
    assert_file_holds("scanned.save", "old", 3);
    CloseHandle(CreateThread(NULL, 0, close_later, scanner, 0, NULL));
    assert_done(bus, evq_save_file(bus, "scanned.save"));
    assert_file_holds("scanned.save", save.bytes, save.size);
    evq_destroy(bus);
}

#else

static void a_name_may_be_as_long_as_the_system_allows(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    for (size_t length = 249; length <= 255; length++) {
        char name[256] = "";
        memset(name, 'n', length);
        assert_done(bus, evq_save_file(bus, name));
        assert_file_holds(name, save.bytes, save.size);
        remove(name);
    }
    evq_destroy(bus);
}

static void make_link(const char *path, const char *target) {
    remove(path);
    assert_int_equal(symlink(target, path), 0);
}

static void a_link_may_lead_to_no_file_yet(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    char folder[4096], absolute[4200];
    snprintf(absolute, sizeof absolute, "%s/cloud/second.save", getcwd(folder, sizeof folder));
    mkdir("cloud", 0777);
    remove("cloud/real.save");
    make_link("quick.save", "cloud/first.save");
    make_link("cloud/first.save", absolute);
    make_link("cloud/second.save", "real.save");
    assert_done(bus, evq_save_file(bus, "quick.save"));
    assert_file_holds("cloud/real.save", save.bytes, save.size);
    assert_file_holds("quick.save", save.bytes, save.size);

    make_link("quick.save", "absent/real.save");
    assert_bus_refused(bus, evq_save_file(bus, "quick.save"), EVQ_ERROR_IO, "No such file");
    make_link("quick.save", "quick.save");
    assert_bus_refused(bus, evq_save_file(bus, "quick.save"), EVQ_ERROR_IO, "ymbolic link");
    assert_int_equal(remove("quick.save"), 0);
    evq_destroy(bus);
}

/* The one that the next file to be opened will get. */
static int next_descriptor(void) {
    const int descriptor = open(".", O_RDONLY | O_CLOEXEC);
    close(descriptor);
    return descriptor;
}

static void child_processes_inherit_no_file(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const int descriptor = next_descriptor();
    assert_done(bus, evq_record_file(bus, "own.evqlog", NULL));
    assert_int_equal(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
    assert_done(bus, evq_record_stop(bus));
    assert_done(bus, evq_replay_file(bus, "own.evqlog"));
    assert_int_equal(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
    evq_destroy(bus);
}

static void a_full_disk_leaves_the_old_file(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    write_file("full.save", "old", 3);
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    /* The small save fails when it is flushed, and the large one while it is written. */
    for (int round = 0; round < 2; round++) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max}), 0);
        const evq_status status = evq_save_file(bus, "full.save");
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
        assert_bus_refused(bus, status, EVQ_ERROR_IO, "too large");
        assert_file_holds("full.save", "old", 3);
        assert_int_not_equal(remove("full.save.0.tmp"), 0);
        for (int i = 0; i < 5000; i++) every_post_empty(bus, 0, evq_asap());
    }
    evq_destroy(bus);
}

static void links_and_permissions_are_kept(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    write_file("private.save", "old", 3);
    remove("link.save");
    remove("pipe.save");
    assert_true(chmod("private.save", 0600) == 0 && symlink("private.save", "link.save") == 0);
    assert_done(bus, evq_save_file(bus, "link.save"));
    assert_file_holds("private.save", save.bytes, save.size);
    struct stat status;
    assert_true(stat("private.save", &status) == 0 && (status.st_mode & 0777) == 0600);

    assert_int_equal(mkfifo("pipe.save", 0600), 0);
    assert_int_equal(evq_save_file(bus, "pipe.save"), EVQ_ERROR_IO);
    assert_true(stat("pipe.save", &status) == 0 && S_ISFIFO(status.st_mode));
    remove("pipe.save");
    evq_destroy(bus);
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_replaced_and_its_neighbours_are_not),
        cmocka_unit_test(a_path_may_be_any_utf8),
        cmocka_unit_test(a_save_that_fails_leaves_the_old_file),
        cmocka_unit_test(bad_paths_and_files_are_named),
        cmocka_unit_test(leftovers_of_crashes_never_stop_a_save),
        cmocka_unit_test(a_message_shows_a_path_as_text),
#ifdef _WIN32
        cmocka_unit_test(a_save_waits_for_a_reader_of_the_old_file),
#else
        cmocka_unit_test(a_name_may_be_as_long_as_the_system_allows),
        cmocka_unit_test(a_link_may_lead_to_no_file_yet),
        cmocka_unit_test(child_processes_inherit_no_file),
        cmocka_unit_test(a_full_disk_leaves_the_old_file),
        cmocka_unit_test(links_and_permissions_are_kept),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
