--TEST--
Lesson 16: a run restores what is held from outside and frees the rest
--FILE--
<?php
use function ZvalScope\{inspect};

$a = new stdClass();
$a->other = new stdClass();
$a->other->other = $a;
$kept = new stdClass();
$kept->self = $kept;
$alias = $kept;
unset($a, $alias);

printf("%s, refcount %d\n", inspect($kept)->gc->color, inspect($kept)->refcount);
var_dump(gc_collect_cycles());
printf("%s, refcount %d\n", inspect($kept)->gc->color, inspect($kept)->refcount);
var_dump(inspect($kept)->gc->isBuffered);
?>
--EXPECT--
purple, refcount 2
int(2)
black, refcount 2
bool(false)
