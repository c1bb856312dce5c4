--TEST--
Looking at the heap changes nothing, for an instance of every internal class too
--FILE--
<?php
require __DIR__ . '/../check.inc';

use function ZvalScope\{holders, predict_unset, refcount, snapshot};

final class Trap
{
    public function __debugInfo(): array { exit('__debugInfo ran'); }
    public function __get(string $name): mixed { exit('__get ran'); }
    public function __toString(): string { exit('__toString ran'); }
    public function load(string $class): void {}
}

$subjects = [new Trap(), new ArrayObject([new Trap()]), new DateTime(), new SplObjectStorage(), new AppendIterator()];
for ($i = 0; $i < 20_000; $i++) {
    $subjects[3][new stdClass()] = $i;
}
$subjects[4]->append(new CachingIterator(new ArrayIterator([new Trap()]), 0));
spl_autoload_register([$subjects[0], 'load']);

// Both as a constructor leaves them, and without one.
$made = 0;
foreach (get_declared_classes() as $name) {
    $class = new ReflectionClass($name);
    foreach ($class->isInternal() ? ['newInstanceWithoutConstructor', 'newInstance'] : [] as $make) {
        try {
            $subjects[] = @$class->$make();
            $made++;
        } catch (Throwable) {
        }
    }
}
check(true, $made > 150, "$made instances");
if (PHP_VERSION_ID >= 80400) {
    class Lazy { public $value; }
    $class = new ReflectionClass(Lazy::class);
    $captured = new Trap();
    $subjects['ghost'] = $class->newLazyGhost(function () use ($captured) { exit('an initialiser ran'); });
    $subjects['proxy'] = $class->newLazyProxy(fn () => new Lazy());
    $subjects['proxy']->value = new Trap();
    $subjects['hooked'] = eval('return new class { public $a = 1 { get => $this->a + exit("a hook ran"); } public $b { get => exit("a hook ran"); } };');
    check(true, str_starts_with((string) holders($captured)[1], '$subjects[\'ghost\']{lazy state}{closure'));
    check('$subjects[\'proxy\']{lazy state}->value', (string) holders($subjects['proxy']->value)[0]);
}

function state(array $subjects): string
{
    for ($i = 0, $counts = 0; isset($subjects[$i]); $i++) {
        $counts = crc32("$counts " . refcount($subjects[$i]));
    }
    return "$counts, " . gc_status()['roots'] . ' roots';
}

gc_collect_cycles();
// Returning from the first call buffers its argument.
state($subjects);
$before = state($subjects);
$usage = memory_get_usage();
$snapshot = snapshot();
$sum = $snapshot->bytes + $snapshot->unexplainedBytes;
[(string) $snapshot, $snapshot->types(), $snapshot->since($snapshot), holders($subjects[1]), predict_unset($subjects[2])];
unset($snapshot);
$growth = memory_get_usage() - $usage;
check(0, $growth, 'growth');
check($usage ?: $sum, $sum, 'sum');
check($before, state($subjects));
echo "done\n";
--EXPECT--
done
