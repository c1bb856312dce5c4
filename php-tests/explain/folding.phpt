--TEST--
Long loops, large arrays and deep stacks fold
--FILE--
<?php
require __DIR__ . '/explain.inc';

$loop = "<?php\n\$a = [];\nfor (\$i = 0; \$i < 2000; \$i++) {\n\$b = \$a;\n\$a[] = \$i;\n}\necho count(\$a);";
$steps = story($loop, passes: 2)['steps'];
foreach ($steps as $step) {
    echo $step['kind'], ' ', $step['line'], isset($step['lastLine']) ? "-{$step['lastLine']}" : '', "\n";
}
echo sentences($loop, ['info'], passes: 2), end($steps)['output'], "\n";
check([], array_column(story(str_replace('2000', '100', $loop), passes: 200)['steps'], 'statements'), 'nothing folds below the limit');

$steps = story('<?php $a = range(0, 99_999); $a[50_000] = "here";')['steps'];
echo implode(' ', array_map(fn ($slot) => $slot['name'] ?? $slot['note'], end($steps)['values'][0]['slots'])), "\n";

$steps = story('<?php function down($n) { return $n ? down($n - 1) : 0; } down(20);')['steps'];
$stacks = array_map(fn ($step) => array_column($step['holders'], 'name'), $steps);
echo implode(', ', $stacks[20]), "\n";
?>
--EXPECT--
statement 2
statement 3
statement 3
statement 4
statement 5
statement 3
statement 4
statement 5
statement 3
fold 3-5
statement 7
2: `$a` points at the immutable `[]`, which is stored once and not counted.
3: `$i` holds its value in its own zval: nothing is allocated or counted.
4: `$b` points at the immutable `[]`, which is stored once and not counted.
3: These statements allocated 1,998 values, freed 1,998 values and copied a shared value 1,998 times (49 MB).
2000
[0] [1] [2] [3] … 49,996 more [50000] … 49,997 more [99998] [99999]
globals, down(), down(), down(), down(), … 12 more, down(), down(), down(), down(), down()
