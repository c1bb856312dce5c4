<?php

// Times the functions that look at a variable against the nearest things that PHP has.

declare(strict_types=1);

const ROUNDS = 15;

/**
 * Nanoseconds for each repetition: the fastest of several interleaved rounds.
 *
 * @param array<string, Closure(int): void> $loops
 * @return array<string, float>
 */
function fastest(int $repetitions, array $loops): array
{
    $best = array_fill_keys(array_keys($loops), INF);
    for ($round = 0; $round < ROUNDS; $round++) {
        foreach ($loops as $name => $loop) {
            $start = hrtime(true);
            $loop($repetitions);
            $best[$name] = min($best[$name], (hrtime(true) - $start) / $repetitions);
        }
    }
    return $best;
}

/** Compiles a loop, so that no call to a closure is timed along with the statement. */
function loop(string $statement, mixed $value): Closure
{
    return eval("return function (int \$n) use (\$value): void { while (\$n--) { $statement } };");
}

function report(string $name, float $time, string $baseline, float $baselineTime): void
{
    printf("%-34s %10.1f ns  %6.2fx the time of %s\n", $name, $time, $time / $baselineTime, $baseline);
}

$object = new stdClass();
$large = range(1, 1_000_000);
$time = fastest(50_000, [
    'spl_object_id' => loop('spl_object_id($value);', $object),
    'debug_zval_dump' => loop('ob_start(); debug_zval_dump($value); ob_get_clean();', $object),
    'refcount' => loop('ZvalScope\refcount($value);', $object),
    'refcount large' => loop('ZvalScope\refcount($value);', $large),
    'inspect' => loop('ZvalScope\inspect($value);', $object),
    'inspect large' => loop('ZvalScope\inspect($value);', $large),
    'inspect nested' => loop('ZvalScope\inspect($value["key"]->property);', ['key' => (object) ['property' => 1]]),
]);
$peer = 'ob_start() + debug_zval_dump() of an empty object';
report('refcount(), empty object', $time['refcount'], 'spl_object_id()', $time['spl_object_id']);
report('refcount(), 1,000,000 elements', $time['refcount large'], 'spl_object_id()', $time['spl_object_id']);
report('inspect(), empty object', $time['inspect'], $peer, $time['debug_zval_dump']);
report('inspect(), 1,000,000 elements', $time['inspect large'], $peer, $time['debug_zval_dump']);
report('inspect($a["key"]->property)', $time['inspect nested'], $peer, $time['debug_zval_dump']);

$row = fn (int $id): array => ['id' => $id, 'name' => "row $id", 'tags' => range(1, 5)];
$values = ['one row' => $row(1), '50 rows' => array_map($row, range(1, 50))];
foreach ($values + ['10,000 rows' => array_map($row, range(1, 10_000))] as $name => $value) {
    $time = fastest(count($value) > 50 ? 1 : 100, [
        'debug_zval_dump' => loop('ob_start(); debug_zval_dump($value); ob_get_clean();', $value),
        'dump' => loop('ob_start(); ZvalScope\dump($value); ob_get_clean();', $value),
        'scope' => loop('ZvalScope\scope()->text();', $value),
    ]);
    report("dump(), $name", $time['dump'], 'debug_zval_dump()', $time['debug_zval_dump']);
    report("scope()->text(), $name", $time['scope'], 'debug_zval_dump()', $time['debug_zval_dump']);
}
