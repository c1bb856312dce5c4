--TEST--
After something unsupported, the steps are the engine's own states; evaluated code has no steps
--FILE--
<?php
require __DIR__ . '/explain.inc';

$code = <<<'PHP'
    <?php
    $a = range(1, 3);
    $started = hrtime(true) > 0;
    $b = $a;
    echo 'done';
    PHP;
echo ZvalScope\explain($code);
$ids = array_map(fn ($step) => $step['values'][0]['id'], story($code)['steps']);
check(1, count(array_unique($ids)), 'the array stays the same box');

$long = story("<?php\nhrtime();\nfor (\$i = 0; \$i < 50_000; \$i++) {\n\$a = [\$i];\n}\n\$b = \$a;\n\$b = 1;")['steps'];
[$fold, $shared, $last] = array_slice($long, -3);
check(['fold', 6, 7], [$fold['kind'], $shared['line'], $last['line']], 'the steps after a long loop');
check([1, 2, 1], array_map(fn ($step) => $step['values'][0]['refcount'], [$fold, $shared, $last]));

echo sentences("<?php\n\$a = 1;\neval('\$b = range(1, 2);\n\n\n\$c = \$b;');");

$story = story("<?php\n\$a = 1;\n\$g = (function () { yield 1; })();", ZvalScope\Engine::Php56);
echo "{$story['outcome']} on line {$story['line']}, after ", count($story['steps']), " record\n";
?>
--EXPECTF--
line 2: $a = range(1, 3);  [checked]
    $a → array(3) [1, 2, 3], refcount 1
    - $a points at a new array of 3 elements (216 bytes).
line 3: $started = hrtime(true) > 0;  [engine's state]
    $started = true
    - The model does not support hrtime(). From now on the pictures are the engine's own, without
      reasons.
line 4: $b = $a;  [engine's state]
    $a, $b → array(3) [1, 2, 3], refcount 1 → 2
line 5: echo 'done';  [engine's state]
    prints: done

The model met something unsupported on line 3: hrtime(). From there the steps are the engine's own states.%S
2: `$a` holds its value in its own zval: nothing is allocated or counted.
3: This step takes in 2 statements of included or evaluated code.
3: `$b` and `$c` point at a new array of 2 elements (216 bytes).
unsupported on line 3, after 1 record
