--TEST--
The strange references in cases/ are seen as their docblocks say
--FILE--
<?php
use function ZvalScope\{inspect, shares};

function references(ZvalScope\Zval ...$slots): void
{
    $references = array_filter(array_column($slots, 'reference'));
    $counts = array_column($references, 'refcount', 'address');
    echo count($references), ' of ', count($slots), ' slots, wrappers by refcount: ', json_encode(array_count_values($counts)), "\n";
}

require __DIR__ . '/../cases/ref-bind-in-loop.php';
references(inspect($query->bound['a']), inspect($query->bound['b']), inspect($query->bound['c']));

require __DIR__ . '/../cases/ref-closure-capture.php';
references(inspect($slot));
ZvalScope\dump($callbacks);

require __DIR__ . '/../cases/ref-foreach-leftover.php';
references(inspect($score), inspect($scores[3]));
references(inspect($scores), inspect($scores[0]), inspect($scores[1]), inspect($scores[2]));

require __DIR__ . '/../cases/ref-in-copied-array.php';
references(inspect($limit), inspect($defaults['retries']), inspect($custom['retries']));
references(inspect($defaults['timeout']), inspect($custom['timeout']));
var_dump(shares($defaults, $custom));

require __DIR__ . '/../cases/ref-lone-wrappers.php';
for ($slots = [inspect($samples)], $i = 0; $i < 1000; $i++) {
    $slots[] = inspect($samples[$i]);
}
references(...$slots);
--EXPECTF--
3 of 3 slots, wrappers by refcount: {"3":1}
1 of 1 slots, wrappers by refcount: {"4":1}
array(3) (refcount 1, %s)
  [0] = Closure#%d (refcount 1, %s)
    $slot = reference @1 (refcount 4) → 3
    $first = 0
  [1] = Closure#%d (refcount 1, %s)
    $slot = reference @1 same as $value[0]{closure at ref-closure-capture.php:11 captures $slot}
    $first = 1
  [2] = Closure#%d (refcount 1, %s)
    $slot = reference @1 same as $value[0]{closure at ref-closure-capture.php:11 captures $slot}
    $first = 2
2 of 2 slots, wrappers by refcount: {"2":1}
4 of 4 slots, wrappers by refcount: {"1":4}
3 of 3 slots, wrappers by refcount: {"3":1}
0 of 2 slots, wrappers by refcount: []
bool(false)
1001 of 1001 slots, wrappers by refcount: {"1":1001}
