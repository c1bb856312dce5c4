<?php
class Named
{
    public $name;
    public function __construct($name)
    {
        $this->name = $name;
    }
    public function __destruct()
    {
        echo $this->name, " ";
    }
}
function scope($argument)
{
    $first = new Named("first");
    $second = new Named("second");
}
scope(new Named("argument"));
$a = new Named("a");
$a->other = new Named("b");
$a->other->other = $a;
$a = null;
$n = gc_collect_cycles();
$shared = new Named("shared");
$alias = $shared;
$early = new Named("early");
$late = new Named("late");
