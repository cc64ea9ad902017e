; RUN: opt --passes strip
@type = external constant ptr
declare i32 @routine(...)
declare i32 @work(i32)
declare void @llvm.donothing()
declare i32 @llvm.eh.typeid.for.p0(ptr)

define i32 @catches(i32 %x) personality ptr @routine {
entry:
  %first = invoke i32 @work(i32 %x)
          to label %second unwind label %pad
second:
  %result = invoke i32 @work(i32 %first)
          to label %idle unwind label %pad
idle:
  invoke void @llvm.donothing() to label %done unwind label %pad
pad:
  %stage = phi i32 [ 0, %entry ], [ %first, %second ], [ 2, %idle ]
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr @type
          filter [1 x ptr] [ptr @type]
          filter [0 x ptr] zeroinitializer
          catch ptr null
  %selector = extractvalue { ptr, i32 } %caught, 1
  %wanted = call i32 @llvm.eh.typeid.for.p0(ptr @type)
  %matches = icmp eq i32 %selector, %wanted
  br i1 %matches, label %done, label %onward
onward:
  resume { ptr, i32 } %caught
done:
  %answer = phi i32 [ %result, %idle ], [ %stage, %pad ]
  ret i32 %answer
}
