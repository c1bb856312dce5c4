<?php
class Base
{
    public $inherited = "x";
    protected $redeclared = 1;
    private $hidden = array(1);
    public static $shared = 0;
    public function tally()
    {
        static $calls = array(0);
        $calls[0]++;
        foreach ($this as $name => $value) {
            echo $name, " ";
        }
    }
}
class Child extends Base
{
    public $redeclared = 2;
    public function tally()
    {
        parent::tally();
    }
}
class Other extends Base
{
}
$child = new Child();
$child->tally();
$other = new Other();
$other->tally();
Child::$shared++;
$shared = &Base::$shared;
unset($child->inherited);
print_r($child);
