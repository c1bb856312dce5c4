--TEST--
verify() gives a verdict, and the script leaves no mark on the caller
--FILE--
<?php
$verdict = ZvalScope\verify('<?php
    function mine() {}
    $a = [1, 2];
    $b = $a;
    $b[] = 3;
    echo "not shown";
');
var_dump($verdict->outcome, $verdict->statements, $verdict->fullComparisons, $verdict->line, $verdict->detail);
var_dump(function_exists('mine'), isset($a));
var_dump(($verdict->caveat === null) === in_array(PHP_MINOR_VERSION, [2, 4, 5]));

$verdict = ZvalScope\verify("<?php\n\$a = 1;\n\$b = hrtime(true);");
var_dump($verdict->outcome, $verdict->line, str_contains($verdict->detail, 'hrtime'));
?>
--EXPECT--
enum(ZvalScope\Outcome::Agrees)
int(4)
int(5)
NULL
NULL
bool(false)
bool(false)
bool(true)
enum(ZvalScope\Outcome::Unsupported)
int(3)
bool(true)
