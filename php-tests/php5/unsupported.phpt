--TEST--
What PHP 5 lacks, warns of, or does by accident is unsupported, with its line, and limits are refused
--FILE--
<?php
use ZvalScope\{Engine, Exception};

function tell(string $code): void
{
    try {
        $told = json_decode(ZvalScope\explain("<?php\n\$a = array(1, 2, 3);\n$code", Engine::Php56)->json());
        echo "$told->outcome on line $told->line: $told->detail\n";
    } catch (Exception $refusal) {
        echo $refusal->getMessage(), "\n";
    }
}

tell('$b = $a[5] ?? 1;');
tell('$f = fn () => $a;');
tell('function f(int $n) {} f(1);');
tell('$o = new stdClass(); $o->{$a[0]}[1] = 2;');
tell('list($a[$i++], $b) = $a;');
tell('$o->name = 1;');
tell('$b = "apple" == 0;');
tell('$b = "3 apples"; $b += 1;');
tell('$b = 1; switch ($b) { case 1: $b = 2; }');
tell('class Old { function Old() {} } new Old();');
tell('foreach ($a as &$v) { unset($a[1]); $a[] = 4; }');
tell('class A { function __destruct() { global $kept; $kept = $this->me; } }
    $o = new A(); $o->me = $o; unset($o); gc_collect_cycles();');
tell('$b = range(1, 20000000);');
tell('for ($s = "x"; true; $s .= $s);');
?>
--EXPECT--
unsupported on line 3: the opcode COALESCE
unsupported on line 3: an arrow function, which PHP 5 does not have
unsupported on line 3: an argument whose type PHP 5 rejects, or a type that it does not have
unsupported on line 3: $object->$name[…], which PHP 5 reads as $object->{$name[…]}
unsupported on line 3: an expression inside list(), which PHP 5 evaluates in another order
unsupported on line 3: writing a property of a non-object, which raises a warning
unsupported on line 3: @, or comparing a string with a number
unsupported on line 3: a string used as a number
unsupported on line 3: switch
unsupported on line 3: a method that PHP 5 takes for the constructor (Old)
unsupported on line 3: a foreach whose next element was replaced, where PHP 5 goes by addresses
unsupported on line 4: a value that PHP 5 would use after freeing it
stopped on line 3: 10,000,000 zvals and objects
stopped on line 3: a string or output of 128 MB
