<?php
class Counter
{
    public $count = 0;
    private $log = array("made");
    public function __construct($start = 1)
    {
        $this->count = $start;
    }
    public function add($step)
    {
        $this->count += $step;
        $this->log[] = $step;
        return $this;
    }
    public function &log()
    {
        $size = count($this->log);
        return $this->log;
    }
    public function reader()
    {
        return function () {
            $count = $this->count;
        };
    }
    public function __clone()
    {
        $this->count = 0;
    }
}
new Counter(5);
$a = new Counter();
$r = &$a;
$a->add(2)->add(3);
$log = &$a->log();
$b = clone $a;
$f = $b->reader();
unset($b);
$f();
var_dump($a);
