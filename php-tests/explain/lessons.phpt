--TEST--
Every lesson can be watched, and lessons 7 to 13 on PHP 5 too
--SKIPIF--
<?php if (PHP_DEBUG || getenv('USE_ZEND_ALLOC') === '0') die("skip needs the allocator of a release build"); ?>
--FILE--
<?php
require __DIR__ . '/explain.inc';

foreach (range(1, 20) as $number) {
    $story = story(lesson($number));
    if ($number === 15) {
        echo 'a full buffer starts a run: ', implode(' ', array_column($story['steps'], 'phase')), "\n";
    }
    check('agrees', $story['outcome'], "lesson $number");
    check(true, array_merge(...array_column($story['steps'], 'notes')) !== [], "lesson $number has reasons");
    $statements = array_filter($story['steps'], fn ($step) => $step['kind'] === 'statement');
    check([], array_diff(array_column($statements, 'check'), ['whole', 'frame']), "lesson $number is checked");
}
foreach (range(7, 13) as $number) {
    check('unchecked', story(lesson($number), ZvalScope\Engine::Php56)['outcome'], "lesson $number on PHP 5");
}
foreach ([7, 8, 9] as $number) {
    foreach (ZvalScope\Engine::cases() as $engine) {
        echo "-- $number on $engine->name\n", sentences(lesson($number), ['reference', 'copy', 'release'], $engine);
    }
}
?>
--EXPECT--
a full buffer starts a run: roots mark scan gather free
-- 7 on Current
5: The value moved into a new reference (32 bytes), which `$a` and `$b` hold.
6: `$c` now shares the reference with `$a` and `$b`: its count rose to 3.
10: `$c` let go of the reference: its count fell to 2.
11: `$b` let go of the reference: its count fell to 1. PHP 8 keeps the reference, although only `$a` holds it.
-- 7 on Php56
5: `$a` and `$b` hold one zval, now with `is_ref` set.
6: `$c` now shares the zval with `$a` and `$b`: its count rose to 3.
10: `$c` let go of the zval: its count fell to 2.
11: Only `$a` is left, so PHP 5 cleared `is_ref`: it is a plain value again.
-- 8 on Current
7: The value moved into a new reference (32 bytes), which `$b` and `$c` hold. The string inside is still shared with `$a`: nothing was copied.
9: The value of `$b` and `$c` was shared with `$a`, so the write copied a string of 3 bytes.
-- 8 on Php56
7: `$b` shared a zval with `$a` by value. In PHP 5 one zval cannot also be a reference, so `&` copied a string of 3 bytes before any write.
7: `$b` and `$c` hold one zval, now with `is_ref` set.
-- 9 on Current
4: The value moved into a new reference (32 bytes), which `$a` and `$b` hold.
9: The value of `$a` and `$b` was shared with `$c`, so the write copied a string of 3 bytes.
-- 9 on Php56
4: `$a` and `$b` hold one zval, now with `is_ref` set.
7: The zval of `$a` and `$b` has `is_ref` set. PHP 5 cannot also share it by value, so it copied a string of 3 bytes for `$c` before any write.
