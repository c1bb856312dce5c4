--TEST--
The classic traps are pointed out when they happen, and only then
--FILE--
<?php
require __DIR__ . '/explain.inc';

$scripts = [
    'leftover' => lesson(13),
    'leftover, written through the array' => '<?php $a = [1, 2]; foreach ($a as &$v) {} $a[1] = 5;',
    'unset after the loop' => '<?php $a = [1, 2]; foreach ($a as &$v) { $v++; } unset($v); $r = &$a[1]; $r = 5;',
    'inside nested loops' => '<?php $a = [[1], [2]]; foreach ($a as &$row) { foreach ($row as &$v) { $v = 0; } $row = 1; }',
    'carried' => '<?php $a = [1, 2]; $r = &$a[0]; $b = $a; $b[1] = 0;',
    'a lone reference is not carried' => '<?php $a = [1, 2]; $r = &$a[0]; unset($r); $b = $a; $b[1] = 0;',
    'overflow' => '<?php $n = PHP_INT_MAX; $n++;',
    'overflow in a folded loop' => "<?php\nfor (\$n = 1, \$i = 0; \$i < 500; \$i++)\n\$n += 2 ** 55;",
    'floats do not overflow' => '<?php $n = 1e18; $n *= 100; $m = 7; $m /= 2;',
];
foreach ($scripts as $name => $code) {
    echo "-- $name\n", sentences($code, ['trap']);
}
?>
--EXPECT--
-- leftover
9: `$v` is still bound to `$a[2]`, left over from the `foreach` by reference on line 4, so this write changed both. Unset the variable after that loop.
9: `$v` is still bound to `$a[2]`, left over from the `foreach` by reference on line 4, so this write changed both. Unset the variable after that loop.
9: `$v` is still bound to `$a[2]`, left over from the `foreach` by reference on line 4, so this write changed both. Unset the variable after that loop.
-- leftover, written through the array
1: `$v` is still bound to `$a[1]`, left over from the `foreach` by reference on line 1, so this write changed both. Unset the variable after that loop.
-- unset after the loop
-- inside nested loops
-- carried
1: A copy keeps the references in an array: `$r`, `$a[0]` and `$b[0]` are bound together, and a write to one changes all.
-- a lone reference is not carried
-- overflow
1: The result did not fit in an integer, so it overflowed to a float, which has only 53 bits of precision. PHP gives no warning.
-- overflow in a folded loop
3: The result did not fit in an integer, so it overflowed to a float, which has only 53 bits of precision. PHP gives no warning.
-- floats do not overflow
