--TEST--
predict_unset() says what unset() and gc_collect_cycles() then really do
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs memory_get_usage()');
--FILE--
<?php
require __DIR__ . '/../check.inc';

use function ZvalScope\predict_unset;

#[AllowDynamicProperties]
class Noisy
{
    public static SplFixedArray $log;
    public static int $logged = 0;

    public function __construct(public mixed $held = null) {}
    public function __destruct() { self::$log[self::$logged++] = static::class; }
    public function closure(mixed $captured): Closure { return function () use ($captured) {}; }
}
class A extends Noisy {}
class B extends Noisy {}
class C extends Noisy {}
Noisy::$log = new SplFixedArray(10_000);

function text(int $length = 100): string { return str_repeat('x', $length); }
function ring(mixed $held): Noisy { $ring = new A([$held]); $ring->held[] = new B($ring); return $ring; }
function generate(mixed $held): Generator { foreach ([text(), new C()] as $item) { yield $item; } }
function logged(): array { [$count, Noisy::$logged] = [Noisy::$logged, 0]; return array_slice(Noisy::$log->toArray(), 0, $count); }
function sorted(array $list): array { sort($list); return $list; }

/** `$setup` is run twice, so that the engine's caches are warm. */
function compare(string $setup, string $slot = '$x'): void
{
    $trial = eval("return function () { $setup; gc_collect_cycles(); logged();
        \$prediction = ZvalScope\\predict_unset($slot);
        \$before = memory_get_usage(); unset($slot); \$freed = \$before - memory_get_usage(); \$ran = logged();
        \$before = memory_get_usage(); gc_collect_cycles(); \$collected = \$before - memory_get_usage();
        return [\$prediction, \$freed, \$ran, \$collected, logged()];
    };");
    $trial();
    [$prediction, $freed, $ran, $collected, $deferred] = $trial();
    check(
        [max($freed, 0), $ran, $collected, sorted($deferred)],
        [$prediction->freedBytes, $prediction->destructors, $prediction->garbageBytes, sorted($prediction->deferredDestructors)],
        $setup,
    );
}

compare('$x = 1');
compare('$x = "interned"');
compare('$x = text(5)');
compare('$x = text(3_000_000)');
compare('$x = text(); $y = $x');
compare('$x = [text(), [text(7) => text()], range(1, 1000)]');
compare('$x = [$y = text(), text()]');
compare('$x = text(); $y = &$x');
compare('$x = text(); $y = &$x; unset($y)');
compare('$x = new A([new B(new C()), new C()])');
compare('$x = new A(new B()); $x->dynamic = new C()');
compare('$x = (new A())->closure(new B())');
compare('$x = ring(text())');
compare('$x = [new C(), ring($y = text())]');
compare('$x = [text()]; $x[] = &$x');
compare('$x = generate(new A()); $x->current()');
compare('$x = new Exception(text())');
compare('$x = new ArrayObject([new A(), text()])');
compare('$x = new SplObjectStorage(); $x[new A()] = new B(text())');
compare('$x = SplFixedArray::fromArray([new A(), text()])');
compare('$map = new WeakMap(); $map[$x = new A()] = new B(text())');
compare('$x = new WeakMap(); $x[$key = new A()] = new B(text())');
compare('$map = new WeakMap(); $map[$x = new A()] = new B($x)');
compare('$map = new WeakMap(); $map[$x = ring(1)] = new C(text())');
compare('$x = ["k" => new A(text())]', '$x["k"]');
compare('$key = text(9); $x = [text(9) => 1]', '$x[$key]');
compare('$x = [[new A()]]; $y = $x', '$x[0][0]');
compare('$x = new A(new B()); $y = $x', '$x->held');

// Random graphs of objects, arrays, references and closures.
for ($seed = 1; $seed <= 150; $seed++) {
    mt_srand($seed);
    $count = mt_rand(1, 8);
    $setup = '';
    for ($i = 0; $i < $count; $i++) {
        $setup .= "\$n$i = new " . 'ABC'[$i % 3] . '([text()]);';
    }
    for ($i = mt_rand(0, 2 * $count); $i > 0; $i--) {
        [$from, $to] = ['$n' . mt_rand(0, $count - 1), '$n' . mt_rand(0, $count - 1)];
        $setup .= "{$from}->held[] = " . [$to, $to, "[$to]", "&$to", "{$to}->closure(1)", "{$to}->held"][mt_rand(0, 5)] . ';';
    }
    compare($setup . '$x = $n0; $kept = $n' . mt_rand(0, $count + 3) . ' ?? null; unset($n0, $n1, $n2, $n3, $n4, $n5, $n6, $n7)');
}
echo "$checks checks\n";

$x = [new C(), ring(text())];
echo predict_unset($x);
try {
    predict_unset(text());
} catch (ValueError $error) {
    echo $error->getMessage(), "\n";
}
--EXPECTF--
178 checks
Unsetting it frees %d bytes and runs the destructor of C.
The collector later frees %d bytes and runs 2 destructors, first that of A.
ZvalScope\predict_unset(): Argument #1 ($variable) must be a variable, element or property that can be identified
