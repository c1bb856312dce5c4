--TEST--
Scripts on which the model once diverged agree
--FILE--
<?php
$loud = 'class Loud { function __construct($x = 0) {} function __destruct() { echo "gone"; } }';
$scripts = [
    'folding a spread buffers an inner literal' => 'function never_called() { return [0, ...[[1]]]; } $a = 1;',
    'destructors run after an uncaught error' => "$loud \$a = new Loud; missing();",
    'a counted string names a dynamic property' => '$o = new stdClass; $n = 1; $o->{"p$n"} = 1;',
    'a destructor sees an array that is being freed' => "$loud \$a = [1, new Loud]; \$a = null;",
    'a typed reference buffers what it rejects' => 'class A { public int $n = 0; } $a = new A; $n = &$a->n; $list = range(1, 2);
        try { $n = $list; } catch (TypeError) {}',
    'extract() releases the old value first' => "$loud \$a = new Loud; extract(['a' => 1]);",
    'an unwanted result goes before the closure' => 'class A { function __call($name, $all) { return $this; } }
        $a = new A; $f = $a->any(...); gc_collect_cycles(); $f(1);',
    'a call is abandoned while a destructor runs' => "$loud try { new Loud([new Loud, missing()]); } catch (Error) {}",
    'a generator is closed while its loop unwinds' => "$loud function g(\$x) { try { yield; } finally { echo 1; } }
        try { foreach (g(new Loud) as \$x) { missing(); } } catch (Error) {}",
    'a failed operator writes to a typed reference' => 'class A { public int $n = 1; public array $l = []; public string $s = "s"; }
        $a = new A; foreach ($a as &$x) { try { $x += new A; } catch (TypeError $e) {} }',
    'literals are released in their order' => "$loud \$p = new Loud; function f() { gc_collect_cycles(); }
        [\$a, \$x] = [1, [2]]; count([[3], \$p, f()]);",
    'a constant holds its file' => 'const A = 1; $e = new Error;',
    '?? asks __isset for a counted name' => 'class A { function __isset($name) { return false; } } $n = 1; (new A)->{"p$n"} ?? 1;',
    'count() calls a method' => 'class A implements Countable { function count(): int { return 1; } }
        $a = new A; count($a); count($a, COUNT_NORMAL);',
    'an exception ends a yield from' => "$loud function g() { yield from [1, new Loud]; } \$g = g();
        try { \$g->throw(new Error); } catch (Error) {}",
    'unwinding goes on after finally' => 'function g() { try { yield; } finally { echo 1; } }
        try { foreach (g() as $x) { try { missing(); } finally { $x = 1; } } } catch (Error) {}',
    'a generator is closed in finally' => 'function g() { try { yield; } finally { echo 1; } }
        foreach ([1] as $x) { try {} finally { $g = g(); $g->current(); $g = null; } }',
    'a collection of no roots forgets the vacant slots' => '$a = range(1, 2); $b = range(1, 2);
        foreach ($a as $x) { foreach ($b as $y) { gc_collect_cycles(); } }',
    'an exhausted yield from lets go of its array' => "$loud function g() { yield from [new Loud, 1]; } foreach (g() as \$x) {}",
    'a failed binding creates its source' => 'class Box implements ArrayAccess { function offsetGet($k): mixed { return 1; }
        function offsetSet($k, $v): void {} function offsetExists($k): bool { return true; } function offsetUnset($k): void {} }
        $box = new Box; try { $box[0] = &$missing; } catch (Error) {}',
    '.= releases an array before it stores the string' => "$loud \$a = [new Loud]; \$a .= 'tail';",
    'shutdown leaves a generator without holders' => "$loud function g() { global \$a; yield 1; }
        \$a[0] = g(); \$a[0]->current(); \$b = 1; \$a = &\$b; \$l = new Loud; \$l->me = \$l;",
    'a refused reference is buffered' => 'class T { public array $list = []; public int $n = 0; }
        $t = new T; $a = &$t->list; $a[] = &$a; try { $t->n = &$t->list; } catch (Error) {}',
    'a closure frees its variables before its code' => "$loud \$l = new Loud; \$e = new Error;
        \$f = function () use (\$l) {}; \$l = 1;",
    'the first bad argument is blamed' => 'try { array_map(1, null); } catch (TypeError $e) { echo $e->getMessage(); }',
    '+= releases a typed array before it stores the sum' => 'class T { public array $list = []; }
        $t = new T; $a = &$t->list; $a[] = &$a; $a += [1 => 1]; $b = 1;',
    'a generator unpacks itself' => 'function g() { yield [1, ...$GLOBALS["g"]]; }
        $g = g(); try { $g->next(); } catch (Error $e) {} $b = 1;',
    'an object is buffered while it is freed' => 'class A { public $f; function bind() { return function () {}; } }
        $o = new A; $a = range(1, 2); $o->f = $o->bind(); $f = &$o->f; $o = null; extract(["f" => $a]); $b = 1;',
    'a repeated key releases the earlier value first' => "$loud function g() { yield 'k' => new Loud; yield 'k' => 1; }
        \$a = [...g()];",
    'reset() takes a closure' => '$f = fn () => 1; @reset($f);',
];
foreach ($scripts as $name => $code) {
    $verdict = ZvalScope\verify("<?php $code");
    // Under valgrind, run-tests.php ends a test that stays silent for long.
    echo $verdict->outcome === ZvalScope\Outcome::Agrees ? '.' : "$name $verdict\n";
}
?>
--EXPECT--
..............................
