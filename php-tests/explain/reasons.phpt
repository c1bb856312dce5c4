--TEST--
Each change has its reason
--FILE--
<?php
require __DIR__ . '/explain.inc';

echo sentences(<<<'PHP'
    <?php
    $a = range(1, 1000);
    $b = $a;
    $c = $a;
    $b[] = 0;
    $b[0] = 0;
    unset($c);
    $a = null;
    $literal = [1, 2];
    $literal[] = 3;
    $empty = [];
    $empty[] = [str_repeat('x', 2)];
    $empty = 'interned';
    function keep(array $list) {
        $list[0]++;
        return $list;
    }
    $kept = keep($literal);
    $object = new stdClass();
    $alias = $object;
    $alias->seen = 1;
    PHP);
?>
--EXPECT--
2: `$a` points at a new array of 1,000 elements (20 KB).
3: `$b` shares the array with `$a`: nothing was copied, and the count rose to 2.
4: `$c` shares the array with `$a` and `$b`: nothing was copied, and the count rose to 3.
5: `$b` was shared since line 3, with `$a` and `$c`, so the write copied 1,000 elements (20 KB).
6: The array of `$b` has one holder, so the write changed it in place.
7: `$c` let go of the array of `$a`: its count fell to 1, so it is buffered as a possible root.
8: The array that `$a` held has no holder left, so it was freed at once (20 KB).
9: `$literal` points at an array that the compiler built. The compiled code keeps its own hold, so the count is 2.
10: `$literal` was shared with the compiled code, which keeps its literals, so the write copied 2 elements (216 bytes).
11: `$empty` points at the immutable `[]`, which is stored once and not counted.
12: `$empty[0]` points at a new array of 1 element, with 1 more new value inside.
12: `$empty` was the immutable `[]`, so the write gave it an array of its own.
13: The array that `$empty` held has no holder left, so it was freed at once, with 2 values that only it held.
18: `$list` in `keep()` shares the array with `$literal`: nothing was copied, and the count rose to 2.
18: The run enters `keep()`.
15: `$list` was shared with the global `$literal` since line 18, so the write copied 3 elements (216 bytes).
16: The array passed from `$list` in `keep()` to `$kept`: nothing was copied. On the way it was buffered as a possible root.
16: The run leaves `keep()`, and line 18 goes on.
19: `$object` points at a new object, `stdClass #1`.
20: `$alias` shares `stdClass #1` with `$object`: nothing was copied, and the count rose to 2.
21: An object is a handle: the write copied nothing, and shows through `$object` and `$alias`.
